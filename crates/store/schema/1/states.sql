CREATE TABLE states (
    topic TEXT NOT NULL,
    agent TEXT NOT NULL,
    key TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (topic, agent, key)
) {{without_rowid}};
