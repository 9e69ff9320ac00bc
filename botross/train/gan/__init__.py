"""The critic, the losses and one step of adversarial training."""
