"""The two papers: DISP, `channel`, the latent autoencoders, their victims, and their training."""
