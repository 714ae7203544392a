"""Autoencoders, and the gradient steps that an attack takes in their latent space."""
