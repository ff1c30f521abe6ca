"""What upkeep did, what is waiting and what failed."""
