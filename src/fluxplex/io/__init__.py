"""Reading users' files, and the formats that fluxplex stores."""
