CREATE TABLE journal (
    id {{id}},
    at BIGINT NOT NULL,
    agent TEXT NOT NULL,
    conversation TEXT,
    subject TEXT,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX journal_by_conversation ON journal (agent, conversation, kind, id) WHERE conversation IS NOT NULL;
CREATE INDEX journal_by_agent ON journal (agent, kind, id);
CREATE INDEX journal_by_kind ON journal (kind, id);
CREATE INDEX journal_by_subject ON journal (subject, kind, id) WHERE subject IS NOT NULL;
