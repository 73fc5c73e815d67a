inputs:
  subject: SQL
