"""What every feature shares: errors, files, images, brushes, devices and pretrained networks."""
