# For Home Assistant, with a node called "hall". Add these to automations.yaml.
# A name is a guess that a photograph can fool, so let none of this open a door.

- id: edgeid_arrival
  alias: Somebody has arrived
  mode: queued
  triggers:
    - trigger: state
      entity_id: event.hall_visit
      not_to: [unavailable, unknown]
  conditions:
    # The entity shows its last event again when the node comes back. That one is not fresh.
    - "{{ now() - trigger.to_state.state | as_datetime < timedelta(seconds=2) }}"
    - "{{ trigger.to_state.attributes.event_type == 'arrived' }}"
  actions:
    - action: persistent_notification.create
      data:
        title: Welcome home
        message: "{{ trigger.to_state.attributes.name }} has arrived."

- id: edgeid_stranger
  alias: A stranger has been seen
  mode: queued
  triggers:
    - trigger: state
      entity_id: event.hall_visit
      not_to: [unavailable, unknown]
  conditions:
    - "{{ now() - trigger.to_state.state | as_datetime < timedelta(seconds=2) }}"
    - "{{ trigger.to_state.attributes.event_type == 'stranger' }}"
  actions:
    - action: persistent_notification.create
      data:
        title: Stranger
        message: Somebody unknown was seen in the hall.
