CREATE TABLE zones (
    case_id INTEGER NOT NULL, top_m DOUBLE NOT NULL, bottom_m DOUBLE NOT NULL, name TEXT NOT NULL,
    purpose TEXT NOT NULL, criticality TEXT NOT NULL, reported TEXT
);
CREATE TABLE isolation_rule (continuous_m DOUBLE NOT NULL, cumulative_m DOUBLE NOT NULL);
