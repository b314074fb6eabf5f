# The station that the turnsight service runs. Upgrades keep your changes.
# Each key is a flag of `edge run`; /usr/share/turnsight/configs has more examples.
# After a change: sudo systemctl restart turnsight

# From `pack build VIEWS -o parts.model`. Paths start at this file's folder.
model: parts.model

# The first USB camera.
source: 0
size: 640x480

# A broker inside the station, for programs on this board. For others: mqtt://HOST
broker: embedded

# To teach and watch it at https://THIS-BOARD:8443, take the # from the next line. The model above may then be left out.
# http: 0.0.0.0:8443
