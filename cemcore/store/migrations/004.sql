ALTER TABLE channels ADD COLUMN traced TEXT;
-- What is computed is stored under the digest of its inputs.
DROP TABLE diagnoses;
CREATE TABLE cached_answers (case_id INTEGER NOT NULL, kind TEXT NOT NULL, digest TEXT NOT NULL, content BLOB NOT NULL);
DELETE FROM analyses WHERE starts_with(kind, 'checks ') AND NOT ends_with(kind, ' (synthesised)');
ALTER TABLE feature_sets DROP COLUMN version;
ALTER TABLE feature_sets ADD COLUMN digest TEXT DEFAULT '';
ALTER TABLE reliability DROP COLUMN version;
ALTER TABLE reliability ADD COLUMN digest TEXT DEFAULT '';

-- The typical fifth that stood in for an anomaly search's reference was stored as if somebody had marked it.
UPDATE analyses SET facts = regexp_replace(facts, '"trusted":\[[^\]]*\]', '"trusted":[]')
WHERE kind = 'anomalies' AND contains(facts, 'so a typical fifth');
