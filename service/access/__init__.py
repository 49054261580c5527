"""Who may do what: keys, their limits, and the service without keys."""
