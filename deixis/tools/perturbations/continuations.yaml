# Invented posts, each with what its picture shows and how its author might go on.
# The writer is shown them as earlier turns.
- post: Finally got the keys to our new place!!
  picture: A small brick house with a blue door and a bare front garden.
  more: How good does that blue door look against the old brick? The garden will keep us busy all spring.
- post: River expected to crest on Tuesday, officials say
  picture: A screen shows a map with a river and areas shaded in orange.
  more: Take a look at how far the orange areas spread on this map. Worth checking where your street is.
- post: our team spent saturday sorting cans for the food bank
  picture: In this image we can see people in green shirts and tables with boxes.
  more: Those tables were piled with boxes by lunchtime. So proud of everyone who pulled on a green shirt!
- post: Senator Defends Budget Plan In Late Interview
  picture: A man in a suit speaks into a microphone in front of a flag.
  more: Here he is at the microphone, suit and flag and all. Not everyone came away convinced.
- post: not much left of main street after last night
  picture: A street is covered with broken wood and a fallen tree.
  more: Nothing but broken wood and a tree lying across the road. Hard to believe it is the same place.
