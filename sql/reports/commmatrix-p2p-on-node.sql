-- As commmatrix.sql. A rank's sends are pairs already, and in their order.
SELECT src, dst, messages, bytes, min_bytes, max_bytes, 1.0 * bytes / messages AS avg_bytes
FROM node_peers
