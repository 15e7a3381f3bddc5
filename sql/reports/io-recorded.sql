SELECT EXISTS (SELECT 1 FROM files)
       OR EXISTS (SELECT 1 FROM rollup WHERE "group" IN ('sysio', 'stdio'))
