"""What packets hold."""

# Containers, goods, varieties, a picture, sizes. After "=" comes the word printed on a foreign pack.
GOODS = """carton|bottle;milk=Milch;whole|skim|low-fat|organic|lactose-free;🐄;liquid
carton|bottle;orange juice=Orangensaft;fresh|smooth|organic;🍊;liquid
carton|bottle;apple juice=Äppeljuice;cloudy|pressed|organic;🍎;liquid
carton;oat drink=Havredryck;original|unsweetened|vanilla;🌾;liquid
carton;soy milk;unsweetened|vanilla|original;🌱;liquid
carton|tub;yogurt=Yaourt;strawberry|low-fat strawberry;🍓;weight
carton|tub;yogurt=Joghurt;plain|vanilla|Greek|natural;🥛;weight
tub|carton;sour cream=Gräddfil;light|organic|classic;🐄;weight
tub;ice cream=Helado;vanilla|mint|caramel|coffee;🍨;liquid
bottle;olive oil=Aceite de Oliva;extra virgin|light|organic;🫒;liquid
bottle;water=Acqua;sparkling|still|spring|mineral;💧;liquid
bottle;shampoo;volumizing|daily|herbal|anti-dandruff;🌿;liquid
bottle;dish soap;lemon|concentrated;🍋;liquid
bottle;red wine=Vino Rosso;dry|reserve;🍇;liquid
bottle|jar;hot sauce;smoky|original|habanero;🌶;weight
can|bottle;soda;cherry|diet cherry;🍒;drink
can|bottle;beer=Cerveza;wheat|amber|craft|light;🌾;drink
can;soup=Soupe;tomato|creamy tomato;🍅;weight
can;tuna=Tonno;chunk light|smoked|albacore;🐟;weight
can|jar;sweet corn;golden|whole kernel;🌽;weight
can|bag|box;cat food;chicken|salmon|senior;🐈;weight
jar;peanut butter;crunchy|smooth|unsalted;🥜;weight
jar;honey=Miel;clover|wildflower|raw;🐝;weight
jar;jam=Confiture;blueberry|wild blueberry;🫐;weight
jar;pickles;dill|sweet|spicy;🥒;weight
jar|bag;coffee=Kaffee;dark roast|decaf|ground|instant;☕;weight
box;tea=Tee;green|mint|chamomile|jasmine;🍃;bags
box;cereal;honey oat|bran|multigrain|cinnamon;🥣;weight
box|bag;cookies=Biscotti;chocolate chip|oatmeal|butter;🍪;weight
box|bag;rice=Arroz;basmati|long grain|jasmine;🍚;weight
box|bag;pasta;whole wheat|egg|gluten-free;🍝;weight
bag;potato chips;sea salt|barbecue|paprika;🥔;weight
box|bottle;laundry detergent;unscented|lavender|concentrated;👕;weight
box;ibuprofen;200 mg|400 mg;;tablets
box;paracetamol;250 mg|500 mg;;tablets
box|jar;vitamin C;500 mg|1000 mg|chewable;;tablets
box;allergy relief;non-drowsy|24-hour;;tablets"""
SIZES = {
    "liquid": "1 liter|500 ml|750 ml|1.5 L|1 L|32 fl oz|250 ml",
    "drink": "330 ml|12 fl oz|500 ml|355 ml",
    "weight": "400 g|250 g|500 g|12 oz|16 oz|340 g|1 kg|175 g",
    "bags": "20 bags|40 bags|25 bags",
    "tablets": "16 tablets|24 tablets|30 capsules|60 tablets",
}
SMALL_PRINT = """Since 1921|New look|Quality guaranteed|Recycle me|See back for details|Trusted for generations
Best value|Store in a cool place|Family favorite|Nouveau|Premium quality|Neu|Open here|Calidad superior"""
