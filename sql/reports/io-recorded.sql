SELECT EXISTS (SELECT 1 FROM merged_file_sums)
       OR EXISTS (SELECT 1 FROM merged_routine_sums WHERE "group" IN ('sysio', 'stdio'))
