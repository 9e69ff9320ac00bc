"""The server's plumbing: limits, queues, uploads, cores and ZeroGPU."""
