-- What one node file's processes are doing. node_ranks is node-ranks.sql. A node names the moment
-- by which its next state is overdue, which is two of its periods away.
SELECT process.id, process.rank, node_ranks.node, node_ranks.state,
       coalesce(seen, node.updated), process.elapsed_s,
       mpi_share, cpu_share, messages_per_s, bytes_per_s, rss_bytes,
       has_finalized, has_exchanges, open_receives, other_threads, is_stopped, asleep, sampled,
       world_size, (due - node.updated) / 2, mpi_estimated
FROM node_ranks JOIN process USING (rank, pid), node
LEFT JOIN activity ON activity.process = process.id
