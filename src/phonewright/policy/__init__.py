"""The owner's rules: modes, apps, budgets, forbidden input, what is risky, approvals and secrets."""
