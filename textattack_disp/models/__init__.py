"""Running transformer encoders: devices, batches, windows and adapters."""
