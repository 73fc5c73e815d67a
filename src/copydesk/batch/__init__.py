"""One run for each row of a spreadsheet. The only package that imports DBOS."""
