"""What one notebook finds out: verdicts, the recovered kernel, sensitivity, timings."""
