-- The columns that are read of OpenClaw 2026.9.6's state/openclaw.sqlite.
PRAGMA journal_mode = WAL;

CREATE TABLE secret_store_entries (scope_kind TEXT, name TEXT, value TEXT, deleted_at_ms INTEGER);
INSERT INTO secret_store_entries VALUES ('team', 'LUNA_BOT', '111:stored-token', NULL);

CREATE TABLE config_machine_state (state_key TEXT, value_json TEXT);
INSERT INTO config_machine_state VALUES ('authProfiles.store',
  '{"profiles": {"mock:manual": {"type": "api_key", "provider": "mock", "key": "provider-key-4711"}}}');

CREATE TABLE channel_pairing_allow_entries (channel_key TEXT, account_id TEXT, entry TEXT);
INSERT INTO channel_pairing_allow_entries VALUES ('telegram', 'default', '42'), ('discord', 'default', '9');

-- The hash is that of "- Prefer ...\n".
CREATE TABLE workspace_generated_bootstrap_hashes (filename TEXT, sha256 TEXT);
INSERT INTO workspace_generated_bootstrap_hashes VALUES ('USER.md', '404faabbcad845db49eae05b6fb95655ed9c3f9f1e5558e0ddcb06f9ef379aea');

CREATE TABLE cron_job_scratch (job_id TEXT, content TEXT);
INSERT INTO cron_job_scratch VALUES ('a', '- Look for urgent mail.');

CREATE TABLE cron_jobs (job_id TEXT, job_json TEXT, sort_order INTEGER DEFAULT 0);
INSERT INTO cron_jobs (job_id, job_json) VALUES
  ('a', '{"id": "a", "name": "heartbeat-luna", "agentId": "luna", "declarationKey": "heartbeat:luna",
    "schedule": {"kind": "every", "everyMs": 1800000}, "payload": {"kind": "heartbeat"}}'),
  ('b', '{"id": "b", "name": "Review", "agentId": "luna", "declarationKey": "skill-collection-review:luna",
    "schedule": {"kind": "every", "everyMs": 1800000}, "payload": {"kind": "agentTurn", "message": "Upkeep."}}'),
  ('c', '{"id": "c", "name": "Brief", "agentId": "luna", "enabled": true,
    "schedule": {"kind": "cron", "expr": "0 7 * * 1-5", "tz": "Asia/Shanghai"},
    "payload": {"kind": "agentTurn", "message": "Sum up the night."}}'),
  ('d', '{"id": "d", "name": "Brief",
    "schedule": {"kind": "every", "everyMs": 7200000}, "payload": {"kind": "systemEvent", "text": "Track the parcel."}}'),
  ('e', '{"id": "e", "name": "Passport",
    "schedule": {"kind": "at", "at": "2999-06-01T09:00:00.000Z"}, "payload": {"kind": "agentTurn", "message": "Renew it."}}'),
  ('f', '{"id": "f", "name": "Past",
    "schedule": {"kind": "at", "at": "2020-06-01T09:00:00.000Z"}, "payload": {"kind": "agentTurn", "message": "Gone."}}'),
  ('g', '{"id": "g", "name": "Probe",
    "schedule": {"kind": "cron", "expr": "*/15 * * * *"}, "payload": {"kind": "command", "argv": ["true"]}}'),
  ('h', '{"id": "h", "name": "Never",
    "schedule": {"kind": "cron", "expr": "0 7 30 2 *"}, "payload": {"kind": "agentTurn", "message": "No such day."}}');
