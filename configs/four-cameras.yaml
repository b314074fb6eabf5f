# Four cameras in one daemon. They share the model, the broker and the web address, and each is a station with its own topics.
model: /var/lib/turnsight/parts.model
broker: mqtt://127.0.0.1
http: 8080
cameras:
  - station: infeed
    source: 0
    line: x=320
  - station: outfeed
    source: 2
    region: [100, 0, 440, 480]
  - station: press
    source: rtsp://192.0.2.21/live
    mode: trigger
    expect: m8-nut
  - station: packing
    source: rtsp://192.0.2.22/live
    mode: trigger
    program: nuts
    programs:
      nuts: {expect: [m8-nut, m8-nut]}
      bolts: {expect: m8-bolt}
