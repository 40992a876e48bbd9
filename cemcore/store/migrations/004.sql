ALTER TABLE channels ADD COLUMN traced TEXT;
-- What is computed is stored under the digest of its inputs.
DROP TABLE diagnoses;
CREATE TABLE cached_answers (case_id INTEGER NOT NULL, kind TEXT NOT NULL, digest TEXT NOT NULL, content BLOB NOT NULL);
DELETE FROM analyses WHERE starts_with(kind, 'checks ') AND NOT ends_with(kind, ' (synthesised)');
ALTER TABLE feature_sets DROP COLUMN version;
ALTER TABLE feature_sets ADD COLUMN digest TEXT DEFAULT '';
ALTER TABLE reliability DROP COLUMN version;
ALTER TABLE reliability ADD COLUMN digest TEXT DEFAULT '';
ALTER TABLE analyses DROP COLUMN revision;
ALTER TABLE analyses DROP COLUMN physics;
ALTER TABLE analyses ADD COLUMN digest TEXT DEFAULT '';

-- Formats 1 and 2 kept rejected outliers apart. They become tag events, which must erase no tag of bad data.
CREATE TEMPORARY TABLE rejections AS
    SELECT *, (SELECT coalesce(max(id), 0) FROM edits) + row_number() OVER (ORDER BY time) AS edit
    FROM rejected_outliers AS old WHERE NOT EXISTS (
        FROM tags WHERE cause = 'bad_data' AND case_id = old.case_id AND top_m < old.bottom_m AND bottom_m > old.top_m);
INSERT INTO edits BY NAME SELECT edit AS id, time, author, 'Rejected an outlier' AS summary FROM rejections;
INSERT INTO tag_events SELECT edit, case_id, top_m, bottom_m, '(rejected outlier)', '' FROM rejections;
DROP TABLE rejections;
DROP TABLE rejected_outliers;

-- The typical fifth that stood in for an anomaly search's reference was stored as if somebody had marked it.
UPDATE analyses SET facts = regexp_replace(facts, '"trusted":\[[^\]]*\]', '"trusted":[]')
WHERE kind = 'anomalies' AND contains(facts, 'so a typical fifth');
-- Format 3 noted each file's share of a merged case. Each share becomes a part, and what no share covers the first.
CREATE TABLE parts (case_id INTEGER NOT NULL, position INTEGER NOT NULL, contents TEXT NOT NULL);
CREATE TEMPORARY TABLE shares AS
    SELECT case_id, row_number() OVER (PARTITION BY case_id ORDER BY rowid) AS part, name AS file, sha256,
        unnest(from_json(share, '{
            "spans": "MAP(TEXT, DOUBLE[][])", "roles": "MAP(TEXT, TEXT)", "identity": "TEXT[][]", "remarks": "TEXT[]",
            "settings": [{"key": "TEXT", "value": "DOUBLE", "origin": "TEXT", "top_m": "DOUBLE", "bottom_m": "DOUBLE"}],
            "findings": [{"where": "TEXT", "what": "TEXT", "action": "TEXT"}]
        }'))
    FROM files WHERE share IS NOT NULL;
CREATE TEMPORARY TABLE spans AS
    SELECT case_id, part, name, position, unit, roles[name] AS role, unnest(spans[name]) AS span_m
    FROM shares JOIN channels USING (case_id) WHERE NOT ends_with(name, ' (synthesised)');
INSERT INTO spans
    WITH edges AS (
        SELECT case_id, name, span_m FROM spans
        UNION ALL SELECT case_id, name, [bottom_m + 1, bottom_m + 1] FROM channels SEMI JOIN shares USING (case_id)
    ), gaps AS (
        SELECT case_id, name, span_m[1] - 1e-6 AS to_m, 1e-6 + max(span_m[2]) OVER (
            PARTITION BY case_id, name ORDER BY span_m ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS from_m FROM edges
    )
    SELECT case_id, 0, name, position, unit, role, [coalesce(from_m, top_m), least(to_m, bottom_m)] AS span_m
    FROM gaps JOIN channels USING (case_id, name)
    WHERE span_m[1] <= span_m[2] AND NOT ends_with(name, ' (synthesised)');
INSERT INTO shares BY NAME
    SELECT id AS case_id, 0 AS part,
        (SELECT list((key, value, origin, top_m, bottom_m)) FROM settings AS own
         WHERE case_id = id AND origin != 'user' AND NOT EXISTS (
            FROM shares, unnest(settings) AS t(s) WHERE case_id = id AND (s.key, s.value) = (own.key, own.value)
         )) AS settings,
        (SELECT list(("where", what, action)) FROM findings AS own WHERE case_id = id AND NOT EXISTS (
            FROM shares, unnest(findings) AS t(f) WHERE case_id = id AND (f."where", f.what) = (own."where", own.what)
        )) AS findings,
        (SELECT list([key, value]) FROM identities WHERE case_id = id AND NOT EXISTS (
            FROM shares WHERE case_id = id AND [key, value] IN identity
        )) AS identity,
        (SELECT list(remark) FROM remarks WHERE case_id = id AND NOT EXISTS (
            FROM shares WHERE case_id = id AND remark IN remarks
        )) AS remarks
    FROM cases WHERE id IN (SELECT case_id FROM shares);
CREATE TEMPORARY TABLE part_channels AS
    SELECT case_id, part, list({name: name, role: role, unit: unit, placed_in: name, spans_m: spans_m} ORDER BY position) AS channels
    FROM (SELECT * EXCLUDE (span_m), list(span_m ORDER BY span_m) AS spans_m FROM spans GROUP BY ALL) GROUP BY ALL;
INSERT INTO parts
    SELECT case_id, part, to_json({
        sha256s: if(part > 0, [sha256], coalesce((SELECT list(sha256) FROM files WHERE case_id = id AND share IS NULL), [])),
        channels: channels, depth_unit: depth_unit, settings: coalesce(settings, []),
        findings: [struct_update(f, "where" := replace(f."where", concat(file, ': '), '')) FOR f IN coalesce(findings, [])],
        identity: coalesce(identity, []), remarks: coalesce(remarks, [])
    })
    FROM shares JOIN part_channels USING (case_id, part) JOIN cases ON id = case_id;
-- Only a case's first file is known to have named its well.
CREATE OR REPLACE TABLE files AS
    WITH numbered AS (
        SELECT *, rowid AS arrival, row_number() OVER (PARTITION BY case_id ORDER BY rowid) AS number,
            count(*) OVER (PARTITION BY case_id) AS siblings FROM files
    ), held AS (
        SELECT case_id, sha256, name, position, span_m[1] AS top_m, span_m[2] AS bottom_m
        FROM shares JOIN spans USING (case_id, part)
        UNION ALL SELECT case_id, sha256, channels.name, position, top_m, bottom_m
        FROM numbered JOIN channels USING (case_id) WHERE siblings = 1 AND share IS NULL
    )
    SELECT case_id, numbered.name, sha256, if(number = 1, well, '') AS well,
        coalesce(list(DISTINCT held.name ORDER BY held.name) FILTER (held.name IS NOT NULL), []) AS channels,
        coalesce(min(top_m), 0) AS top_m, coalesce(max(bottom_m), 0) AS bottom_m
    FROM numbered JOIN cases ON id = case_id LEFT JOIN held USING (case_id, sha256)
    GROUP BY case_id, numbered.name, sha256, number, well, arrival ORDER BY arrival;
DROP TABLE shares;
DROP TABLE spans;
DROP TABLE part_channels;
ALTER TABLE reference_values ADD COLUMN wanted TEXT DEFAULT '';
ALTER TABLE reference_values ADD COLUMN expected_low DOUBLE;
ALTER TABLE reference_values ADD COLUMN expected_high DOUBLE;
ALTER TABLE well_context ADD COLUMN strength_mpa DOUBLE;
CREATE TABLE field_context (
    kind TEXT NOT NULL, name TEXT NOT NULL, top_m DOUBLE, bottom_m DOUBLE, od_in DOUBLE, weight_lb_ft DOUBLE,
    density_sg DOUBLE, strength_mpa DOUBLE, fluid_sg DOUBLE
);

-- One history of zones, context and settings.
CREATE TABLE changes (
    number INTEGER NOT NULL, kind TEXT NOT NULL, case_id INTEGER NOT NULL, added TEXT NOT NULL, removed TEXT NOT NULL,
    undone BOOLEAN NOT NULL
);
CREATE SEQUENCE change_numbers;
INSERT INTO changes
    WITH items AS (
        SELECT 'zones' AS history, case_id, step, added,
            to_json(struct_pack(top_m, bottom_m, name, purpose, criticality, reported, rule)) AS item
        FROM zone_changes
        UNION ALL SELECT 'context', case_id, step, added, to_json(struct_pack(
            kind, name, top_m, bottom_m, od_in, weight_lb_ft, density_sg, full_bond_mv, solid_mrayl, elevation_m, pressure_bar
        )) FROM context_changes)
    SELECT -dense_rank() OVER (ORDER BY history, step DESC), history, case_id, to_json(coalesce(list(item) FILTER (added), [])),
        to_json(coalesce(list(item) FILTER (NOT added), [])), false
    FROM items GROUP BY history, case_id, step;
DROP TABLE zone_changes;
DROP TABLE context_changes;

-- A step belongs to a page. Of the earlier ones, only the tie between a label error and its new label is of use.
CREATE TABLE steps (
    number INTEGER NOT NULL, page TEXT, author TEXT NOT NULL, token TEXT NOT NULL, place TEXT NOT NULL,
    edits INTEGER[] NOT NULL, changes INTEGER[] NOT NULL, turns TEXT[] NOT NULL
);
INSERT INTO steps
    SELECT row_number() OVER (), NULL, '', step, '{}', [step] || list(edit), [], []
    FROM step_parts WHERE part = 'follows' GROUP BY step;
DROP TABLE step_parts;

-- A label that was mapped names the scale that it came from, and so does its copy in a restore.
ALTER TABLE label_events ADD COLUMN mapped_from TEXT DEFAULT '';
UPDATE label_events SET mapped_from = mappings.scale FROM mappings WHERE mappings.edit = label_events.edit;
UPDATE label_events AS restored SET mapped_from = mapped.mapped_from
    FROM label_events AS mapped, edits
    WHERE edits.id = restored.edit AND starts_with(summary, 'Restored the labels') AND mapped.mapped_from != ''
        AND mapped.edit < restored.edit AND mapped.case_id = restored.case_id AND mapped.scale = restored.scale
        AND mapped.source = restored.source AND mapped.author = restored.author AND mapped.label = restored.label
        AND mapped.top_m < restored.top_m + 1e-6 AND mapped.bottom_m > restored.bottom_m - 1e-6;
DROP TABLE mappings;
CREATE OR REPLACE VIEW label_history AS
    SELECT label_events.* REPLACE (
        round(top_m + coalesce(shift_m, 0), 9) AS top_m, round(bottom_m + coalesce(shift_m, 0), 9) AS bottom_m
    )
    FROM label_events LEFT JOIN shifts USING (case_id, source) WHERE bottom_m - top_m > 1e-8;
CREATE OR REPLACE VIEW labels AS FROM label_history ANTI JOIN undone_edits USING (edit);
-- A rule can ask for coverage all round, and for bond to the rock.
ALTER TABLE isolation_rule ADD COLUMN all_round BOOLEAN DEFAULT false;
ALTER TABLE isolation_rule ADD COLUMN to_rock BOOLEAN DEFAULT false;
ALTER TABLE rule_presets ADD COLUMN all_round BOOLEAN DEFAULT false;
ALTER TABLE rule_presets ADD COLUMN to_rock BOOLEAN DEFAULT false;
CREATE TEMPORARY MACRO with_demands(rule) AS if(rule IS NULL, NULL, struct_insert(rule, all_round := false, to_rock := false));
ALTER TABLE zones ALTER rule TYPE STRUCT(continuous_m DOUBLE, cumulative_m DOUBLE, all_round BOOLEAN, to_rock BOOLEAN) USING with_demands(rule);
ALTER TABLE formation_zones ALTER rule TYPE STRUCT(continuous_m DOUBLE, cumulative_m DOUBLE, all_round BOOLEAN, to_rock BOOLEAN) USING with_demands(rule);
DROP MACRO with_demands;
-- A person can answer one question of a verdict, and say why a reference was typed.
ALTER TABLE statements ADD COLUMN digest TEXT;
ALTER TABLE statements ADD COLUMN question TEXT;
ALTER TABLE statements ADD COLUMN answer TEXT;
ALTER TABLE statements ADD COLUMN key TEXT;
ALTER TABLE statements ADD COLUMN value DOUBLE;

CREATE TABLE prints (
    case_id INTEGER NOT NULL, sha256 TEXT NOT NULL, source TEXT NOT NULL, width INTEGER NOT NULL, tracks TEXT NOT NULL
);
CREATE TABLE redrawn (case_id INTEGER NOT NULL, position INTEGER NOT NULL, stretch TEXT NOT NULL);
CREATE TABLE print_layouts (layout TEXT NOT NULL);
-- The intervals that people have made in an interpretation, and the cases that are not on the team's scale.
CREATE TABLE own_intervals (
    case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, comment TEXT NOT NULL, author TEXT NOT NULL
);
CREATE TABLE case_scales (case_id INTEGER NOT NULL, scale TEXT NOT NULL);

-- A revision's number can come again in a backup that was restored. Its stamp cannot.
ALTER TABLE cases ADD COLUMN stamp TEXT DEFAULT '';
UPDATE cases SET stamp = uuid();
CREATE TABLE logo (png BLOB NOT NULL);
-- A confirmed calibration was a setting with no author. It is now a yes to "Is the scale checked?".
INSERT INTO statements BY NAME
    SELECT (SELECT coalesce(max(id), 0) FROM statements) + row_number() OVER () AS id, case_id, 'answer' AS subject,
        'The calibration was confirmed before names were recorded' AS text, 'unnamed' AS author,
        make_timestamp(epoch_us(now())) AS time, 'scale' AS question, 'yes' AS answer,
        greatest(settings.top_m, logged.top_m + coalesce(shift_m, 0)) AS top_m,
        least(settings.bottom_m, logged.bottom_m + coalesce(shift_m, 0)) AS bottom_m
    FROM settings
    JOIN (SELECT case_id, source, min(top_m) AS top_m, max(bottom_m) AS bottom_m FROM channels GROUP BY ALL) AS logged USING (case_id)
    LEFT JOIN shifts USING (case_id, source)
    WHERE key = 'calibration_confirmed' AND value > 0 AND source = 'sonic'
        AND greatest(settings.top_m, logged.top_m + coalesce(shift_m, 0)) < least(settings.bottom_m, logged.bottom_m + coalesce(shift_m, 0));
DELETE FROM settings WHERE key = 'calibration_confirmed';

-- What a finding asks of the user was part of what was done about it.
ALTER TABLE findings ADD COLUMN advice TEXT DEFAULT '';
UPDATE findings SET advice = regexp_extract(action, '(?:^|[;.] )((?:[Ee]nter|check|give|import|If|To get) .*)', 1);
UPDATE findings SET action = rtrim(replace(action, advice, ''), ';. '), advice = upper(advice[1]) || advice[2:]
WHERE advice != '';
