"""What is said to and by the agent: waiting, recorded, and still to be sent."""
