"""`try`: what a change to the hooks, checks or permission rules would have done to recorded calls."""
