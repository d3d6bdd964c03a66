"""The commands. Each is a thin layer over the verb of the same name, and imports only when it runs."""
