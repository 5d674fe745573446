"""One module or folder for each analysis. `catalogue` lists them; `shared` holds what several of them use."""
