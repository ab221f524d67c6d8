"""What kind of touch it is, by the labels that were taught."""
