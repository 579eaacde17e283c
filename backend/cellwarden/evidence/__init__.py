"""Why a cell is believed to be guarded, in a form that an auditor can check."""
