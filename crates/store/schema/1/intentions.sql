CREATE TABLE intentions (
    id {{id}},
    agent TEXT NOT NULL,
    status TEXT NOT NULL,
    due_at BIGINT,
    data TEXT NOT NULL
);
CREATE INDEX intentions_by_agent ON intentions (agent, status, id);
CREATE INDEX intentions_by_time ON intentions (due_at) WHERE due_at IS NOT NULL;
