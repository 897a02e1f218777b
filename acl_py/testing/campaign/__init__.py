"""`acl-py fuzz`: checks in worker processes, so that a native crash is one more failure."""
