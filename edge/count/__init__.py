"""Lines, zones and masks; the totals that they add up to, and the reports on those."""
