SELECT (way > 1) + (way > 4), src, dst, messages, bytes FROM node_peers
WHERE way != 1 AND min(src, dst) >= 0 AND max(src, dst) < (SELECT world_size FROM node)
