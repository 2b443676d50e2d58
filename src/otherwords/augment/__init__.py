"""Growing training sets and rewording documents."""
