"""The properties, and the calls that check them on a case, a configuration or a kernel."""
