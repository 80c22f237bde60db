"""How each agent spent its time, and what it stood blocked on. None of it is in the ledger, or leaves in a push."""
