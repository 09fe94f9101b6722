"""Sleep: what was lived is turned into lessons, knowledge and concepts, and the rest let go."""
