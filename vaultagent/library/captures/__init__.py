"""What the owner sent: the sources in a note, each with the remark that came with it."""
