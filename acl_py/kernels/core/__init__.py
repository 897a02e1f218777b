"""The lifecycle that every operator shares: the selector, the plan and the dispatcher."""
