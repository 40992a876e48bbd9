"""The reasons why a row of a log says nothing about the cement, worded as the user reads them."""

NO_DATA = "no data"
ABOVE_FLUID = "above the fluid level"
NO_SIGNAL = "no signal"
FAILED_FITS = "failed impedance fits"
UNCALIBRATED = "no free-pipe reference"
MISFIT = "the amplitude references do not fit the log"
