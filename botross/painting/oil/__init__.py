"""The oil finish: brushwork and canvas for paintings at scale 4 and 8."""
