"""Child processes, and the speech engine that runs in one."""
