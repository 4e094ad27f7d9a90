@cuecard %*
