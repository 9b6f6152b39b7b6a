"""Studies yet to be done: sample sizes by formula, and power by simulation."""
