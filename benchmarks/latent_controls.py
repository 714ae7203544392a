"""The token-level latent attacks with noise in the gradient's place: the same steps, constraints and limits."""

from functools import partial

from textattack_disp.attacks import LatentFGSM, LatentPGD

fgsm = partial(LatentFGSM.build, random_signs=True, seed=0)
pgd = partial(LatentPGD.build, random_signs=True, seed=0)
