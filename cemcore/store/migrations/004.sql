CREATE TABLE team_scale (name TEXT NOT NULL);
