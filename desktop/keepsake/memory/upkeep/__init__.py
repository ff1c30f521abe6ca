"""What keeps memory tidy while the user is away: summaries, merging, reflection and fading."""
