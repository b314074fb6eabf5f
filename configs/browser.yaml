# A new station, to be set up from a tablet. It starts with no model.
station: press-1
source: 0
size: 640x480
broker: mqtt://localhost

# Open https://THIS-BOARD:8443. The log names the files that hold the two tokens.
http: 0.0.0.0:8443
