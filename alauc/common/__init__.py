"""What every package needs: argument checks, bundled files, safe writes and worker processes."""
