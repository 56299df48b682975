CREATE TABLE inbox (
    id {{id}},
    bot TEXT NOT NULL,
    update_id TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (bot, update_id)
);
CREATE INDEX inbox_by_status ON inbox (bot, status, id);
CREATE TABLE outbox (
    id {{id}},
    bot TEXT NOT NULL,
    chat TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX outbox_by_bot ON outbox (bot, id);
