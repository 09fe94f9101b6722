"""The `report` command's figures, and the notes of Agent/Reports."""
