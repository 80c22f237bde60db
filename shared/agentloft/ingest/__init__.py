"""From a log's lines to calls in the ledger."""
