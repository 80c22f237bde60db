"""The cost API: answers cost questions over HTTP, and keeps the budgets."""
